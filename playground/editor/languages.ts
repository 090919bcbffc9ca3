// Highlighting for Loom and for each kind of output. A language is a list of token patterns.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const TOKENS = {
  comment: tags.comment,
  setup: tags.meta,
  keyword: tags.keyword,
  op: tags.operatorKeyword,
  value: tags.variableName,
  symbol: tags.labelName,
  type: tags.typeName,
  number: tags.number,
  string: tags.string,
};

type Rules = Partial<Record<keyof typeof TOKENS, RegExp>>;

const string = /^"(?:[^"\\]|\\.)*"?/;
const number = /^-?(?:0x[\da-f.]+(?:p[-+]?\d+)?|\d+\.?\d*(?:e[-+]?\d+)?)[fhiu]?/i;

/** The first rule that matches wins. `other` is what to skip where none does. */
function language(rules: Rules, other = /^\w+/, hasBlockComments = false): Extension {
  const entries = Object.entries(rules);
  return StreamLanguage.define({
    startState: () => ({ openComments: 0 }),
    tokenTable: Object.fromEntries(
      Object.entries(TOKENS).map(([name, tag]) => [`token-${name}`, tag]),
    ),
    languageData: { commentTokens: { line: "//" } },
    token(stream, state) {
      if (state.openComments > 0 || (hasBlockComments && stream.match("/*", false))) {
        if (stream.match("/*")) state.openComments++;
        else if (stream.match("*/")) state.openComments--;
        else if (!stream.match(/^[^/*]+/)) stream.next();
        return "token-comment";
      }
      for (const [name, pattern] of entries) if (stream.match(pattern)) return `token-${name}`;
      if (!stream.eatSpace() && !stream.match(other)) stream.next();
      return null;
    },
  });
}

export const LANGUAGES = {
  loom: language(
    {
      setup: /^\/\/>.*/,
      comment: /^\/\/.*/,
      string,
      value: /^%[\w$.]+/,
      symbol: /^[@#^][\w$.]+/,
      op: /^[a-z]\w*(?:\.\w+)+/,
      type: /^(?:i\d+|b?f\d+\w*|index|offset(?!\()|buffer|view|vector|tensor|encoding|label)\b/,
      keyword: /^(?:launch|where|do|else|to|step|public|inline|export|attributes|case|default)\b/,
      number,
    },
    // The x between the extents of a shape is no word.
    /^x(?=\d|\[|[if]\d|bf16|index)|^\w+/,
  ),
  wgsl: language(
    {
      setup: /^\/\/>.*/,
      comment: /^\/\/.*/,
      symbol: /^@\w+/,
      keyword:
        /^(?:fn|let|var|const|struct|if|else|loop|for|while|break|continue|continuing|return|switch|case|default|enable|diagnostic|override|alias|requires|const_assert|discard|true|false)\b/,
      type: /^(?:[iuf]32|f16|bool|vec\d\w?|mat\dx\d\w?|array|atomic|ptr)\b/,
      op: /^[a-z]\w*(?=\()/i,
      number,
    },
    undefined,
    true,
  ),
  wasm: language({
    comment: /^;;.*|^\(;.*?;\)/,
    string,
    value: /^\$[^\s()]+/,
    op: /^\w+\.[\w.]+/,
    type: /^(?:[if]\d+(?:x\d+)?|v128)\b/,
    number,
    keyword: /^[a-z_]+/,
  }),
  spirv: language({ comment: /^;.*/, string, value: /^%\w+/, op: /^Op\w+/, number }),
  llvm: language({
    comment: /^;.*/,
    string,
    value: /^%[\w.]+/,
    symbol: /^[@!][\w.]+|^\w+(?=:$)/,
    type: /^(?:i\d+|half|float|double|ptr|void|label)\b/,
    number,
    keyword: /^[a-z_]+/,
  }),
  c: language({
    comment: /^\/\/.*/,
    setup: /^#.*/,
    string: /^"(?:[^"\\]|\\.)*"|^'(?:[^'\\]|\\.)'/,
    keyword: /^(?:static|inline|const|typedef|struct|union|enum|if|else|for|switch|case|return)\b/,
    type: /^(?:\w+_t|int|char|float|double|void)\b/,
    op: /^\w+(?=\()/,
    number,
  }),
  json: language({ op: /^"\w+"(?=:)/, string, number, keyword: /^(?:true|false|null)\b/ }),
  plain: [],
};

export type Language = keyof typeof LANGUAGES;

/** The colours are in style/code.css. */
export const highlighting = syntaxHighlighting(
  HighlightStyle.define(
    Object.entries(TOKENS).map(([name, tag]) => ({ tag, class: `token-${name}` })),
  ),
);
