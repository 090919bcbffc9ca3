// A test card for image filters: smooth colour, sharp edges and fine lines.

export function drawCard(width: number, height: number): Uint8ClampedArray {
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  pen.scale(width / 160, height / 110);
  const sky = pen.createLinearGradient(0, 0, 0, 70);
  ["#1b1f5e", "#b0417a", "#ffb35c"].forEach((colour, at) => sky.addColorStop(at / 2, colour));
  pen.fillStyle = sky;
  pen.fillRect(0, 0, 160, 70);
  pen.fillStyle = "#ffe9a8";
  pen.arc(80, 62, 24, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = "#10122e";
  pen.fillRect(0, 70, 160, 40);
  pen.beginPath();
  for (let line = -12; line <= 12; line++) {
    pen.moveTo(80 + line * 7, 70);
    pen.lineTo(80 + line * 28, 110);
  }
  for (let line = 0; line < 8; line++) pen.rect(-1, 70 + line * line * 0.75, 162, 110);
  pen.strokeStyle = "#3fd8e8";
  pen.lineWidth = 0.5;
  pen.stroke();
  pen.fillStyle = "#fff";
  pen.font = "bold 20px sans-serif";
  pen.textAlign = "center";
  pen.fillText("loomc", 80, 28);
  return pen.getImageData(0, 0, width, height).data;
}
