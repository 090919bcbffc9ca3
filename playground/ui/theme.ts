// Light or dark: the system's choice until the user makes one.

import { recall, remember } from "../state/storage.js";

export function startTheme(button: HTMLElement): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme");
  const isDark = (): boolean => (chosen ? chosen === "dark" : system.matches);
  const show = (): void => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light" : "Dark";
    button.ariaLabel = `${button.textContent} theme`;
  };
  button.onclick = () => {
    remember("theme", (chosen = isDark() ? "light" : "dark"));
    show();
  };
  system.onchange = show;
  show();
}
