// The outline of a built package's exports. A type that is not exported is spelled out where it is
// used, so neither its name nor the file that holds anything is part of the outline.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { add } from "./outline.mjs";

const { SymbolFlags, TypeFlags, ObjectFlags, ModifierFlags } = ts;

const filesOf = (target) =>
  typeof target === "string" ? [target] : Object.values(target).flatMap(filesOf);

class Printer {
  /** The names of exported symbols. */
  names = new Map();
  /** The types that are being spelled out. */
  #open = new Set();

  constructor(checker, folder) {
    this.checker = checker;
    this.isOwn = (symbol) =>
      symbol?.declarations?.some((node) => node.getSourceFile().fileName.startsWith(folder));
  }

  #name(symbol) {
    if (this.names.has(symbol)) return this.names.get(symbol);
    const isNamed = symbol?.flags & SymbolFlags.Type && !symbol.name.startsWith("__");
    return isNamed && !this.isOwn(symbol) ? symbol.name : undefined;
  }

  #list(types, under) {
    return types.map((type) => this.type(type, under)).join(", ");
  }

  #applied(name, types, under) {
    const text = types?.length ? `${name}<${this.#list(types, under)}>` : name;
    return text.replace("<ArrayBufferLike>", "");
  }

  /** The members of an object type are left out as `{…}`, and go `under` the line. */
  type(type, under) {
    const { checker } = this;
    const alias = this.names.get(type.aliasSymbol);
    if (alias) return this.#applied(alias, type.aliasTypeArguments, under);
    if (checker.isTupleType(type)) return `[${this.#list(checker.getTypeArguments(type), under)}]`;
    if (type.flags & TypeFlags.Object) {
      const name = this.#name(type.symbol);
      const count = type.target?.typeParameters?.length;
      if (name && type.objectFlags & ObjectFlags.Anonymous) return `typeof ${name}`;
      if (name) return this.#applied(name, count && type.typeArguments?.slice(0, count), under);
    }
    const foreign = this.#name(type.aliasSymbol);
    if (foreign && !(type.aliasTypeArguments ?? []).some((each) => this.isOwn(each.symbol)))
      return this.#applied(foreign, type.aliasTypeArguments, under);
    return this.#spelled(type, under);
  }

  #spelled(type, under) {
    if (type.isUnion()) return this.#alternatives(type, under).join(" | ");
    if (type.isIntersection())
      return [...new Set(type.types.map((each) => this.type(each, under)))].join(" & ");
    if (!(type.flags & TypeFlags.Object)) return this.checker.typeToString(type);
    if (this.#open.has(type)) return "{itself}";
    this.#open.add(type);
    const [only, ...others] = type.getCallSignatures();
    const isFunction = only && others.length + type.getProperties().length === 0;
    const text = isFunction ? `(${this.#signature(only, under, " =>")})` : "{…}";
    if (!isFunction) this.members(type, under);
    this.#open.delete(type);
    return text;
  }

  #alternatives(union, under) {
    const texts = (union.origin?.isUnion() ? union.origin : union).types.flatMap((each) =>
      each.isUnion() && !this.#name(each.aliasSymbol)
        ? this.#alternatives(each, under)
        : this.type(each, under),
    );
    const isBoolean = texts.includes("true") && texts.includes("false");
    const merged = texts.map((text) =>
      isBoolean && /^(true|false)$/.test(text) ? "boolean" : text,
    );
    return [...new Set(merged)].sort();
  }

  /** The type of what may be left out, without the `undefined` that says so. */
  #typeOf(symbol, under, isOptional) {
    const text = this.type(this.checker.getTypeOfSymbol(symbol), under);
    return isOptional ? text.replace(/ \| undefined(?=$| \|)|^undefined \| /, "") : text;
  }

  #signature(signature, under, arrow = ":") {
    const parameters = signature.parameters.map((symbol) => {
      const node = symbol.valueDeclaration;
      const isOptional = this.checker.isOptionalParameter(node);
      const text = this.#typeOf(symbol, under, isOptional);
      return `${node.dotDotDotToken ? "..." : ""}${text}${isOptional ? "?" : ""}`;
    });
    const generics = (signature.typeParameters ?? []).map((each) => {
      const bound = each.getConstraint();
      return each.symbol.name + (bound ? ` extends ${this.type(bound, under)}` : "");
    });
    const result = this.type(signature.getReturnType(), under);
    const head = generics.length ? `<${generics.join(", ")}>` : "";
    return `${head}(${parameters.join(", ")})${arrow} ${result}`;
  }

  #addLine(outline, write) {
    const under = new Map();
    add(outline, write(under), under);
  }

  #addValue(outline, label, symbol) {
    const isOptional = symbol.flags & SymbolFlags.Optional;
    const name = isOptional ? `${label}?` : label;
    const type = this.checker.getTypeOfSymbol(symbol).getNonNullableType();
    const isPlain = type.getProperties().length === 0 && !this.#name(type.aliasSymbol);
    const signatures = isPlain ? type.getCallSignatures() : [];
    for (const each of signatures)
      this.#addLine(outline, (under) => name + this.#signature(each, under));
    if (signatures.length === 0)
      this.#addLine(outline, (under) => `${name}: ${this.#typeOf(symbol, under, isOptional)}`);
  }

  members(type, outline) {
    for (const each of type.getCallSignatures())
      this.#addLine(outline, (under) => this.#signature(each, under));
    for (const each of type.getConstructSignatures())
      this.#addLine(outline, (under) => `new ${this.#signature(each, under)}`);
    for (const { keyType, type: value } of this.checker.getIndexInfosOfType(type))
      this.#addLine(outline, (under) => `[${this.type(keyType)}]: ${this.type(value, under)}`);
    const isInherited = (symbol) => symbol.declarations?.length && !this.isOwn(symbol);
    for (const symbol of type.getProperties().toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const node = symbol.valueDeclaration;
      const flags = node ? ts.getCombinedModifierFlags(node) : 0;
      const isHidden = flags & ModifierFlags.NonPublicAccessibilityModifier;
      if (isHidden || /^#|^prototype$/.test(symbol.name) || isInherited(symbol)) continue;
      const isFixed =
        flags & ModifierFlags.Readonly ||
        (symbol.flags & SymbolFlags.Accessor) === SymbolFlags.GetAccessor;
      const name = symbol.name.replace(/^__@(\w+)@\d+$/, "[Symbol.$1]");
      this.#addValue(outline, isFixed ? `readonly ${name}` : name, symbol);
    }
  }

  #addAlternatives(outline, union) {
    const isResult = union.types.every((each) => each.getProperty("ok"));
    if (isResult) {
      for (const each of union.types) {
        const members = new Map();
        this.members(each, members);
        add(
          outline,
          `| {…} with ${[...members.keys()].find((line) => /^ok:/.test(line))}`,
          members,
        );
      }
    } else for (const each of this.#alternatives(union, outline)) add(outline, `| ${each}`);
  }

  #addType(outline, name, symbol) {
    const type = this.checker.getDeclaredTypeOfSymbol(symbol);
    const generics = symbol.declarations[0].typeParameters?.map((node) => node.getText());
    const under = add(outline, `type ${name}${generics ? `<${generics.join(", ")}>` : ""}`);
    for (const base of type.getBaseTypes() ?? [])
      if (!this.isOwn(base.aliasSymbol ?? base.symbol) && !base.aliasSymbol)
        add(under, `extends ${this.type(base)}`);
    const hasMembers = type.flags & (TypeFlags.Object | TypeFlags.Intersection);
    if (type.isUnion()) this.#addAlternatives(under, type);
    else if (hasMembers && !this.checker.isTupleType(type)) this.members(type, under);
    else {
      this.names.delete(symbol);
      add(under, `= ${this.type(type, under)}`);
      this.names.set(symbol, name);
    }
  }

  /** `isValue` is false for a class that is exported as a type alone. */
  declaration(name, symbol, isValue) {
    const outline = new Map();
    if (symbol.flags & SymbolFlags.Type) this.#addType(outline, name, symbol);
    if (isValue && symbol.flags & SymbolFlags.Class) {
      for (const each of this.checker.getTypeOfSymbol(symbol).getConstructSignatures())
        this.#addLine(outline, (under) => `new ${name}${this.#signature(each, under)}`);
    } else if (isValue && symbol.flags & SymbolFlags.Value) this.#addValue(outline, name, symbol);
    return outline;
  }
}

export function outlinePackage(folder) {
  const { name, exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const entries = Object.entries(exports).map(([path, target]) => ({
    specifier: name + path.slice(1),
    files: filesOf(target).flatMap((file) =>
      file.endsWith(".js") ? [join(folder, file.replace(/js$/, "d.ts"))] : [],
    ),
  }));
  const options = { module: ts.ModuleKind.NodeNext, strict: true, types: [] };
  const program = ts.createProgram([...new Set(entries.flatMap(({ files }) => files))], options);
  const checker = program.getTypeChecker();
  const printer = new Printer(checker, join(folder, "dist"));
  const exportsOf = (file) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    return (module ? checker.getExportsOfModule(module) : []).map((alias) => ({
      name: alias.name,
      symbol: alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias,
      isValue: !!checker.getPropertyOfType(checker.getTypeOfSymbol(module), alias.name),
    }));
  };
  for (const { name, symbol } of entries.flatMap(({ files }) => files).flatMap(exportsOf))
    if (symbol.flags & SymbolFlags.Type) printer.names.set(symbol, name);

  const outline = new Map();
  for (const { specifier, files } of entries) {
    add(outline, `import "${specifier}"`);
    // Each condition of an entry, such as Node's or a bundler's, must give the same.
    const hosts = files.map((file) =>
      exportsOf(file).flatMap(({ name, symbol, isValue }) => [
        ...printer.declaration(name, symbol, isValue),
      ]),
    );
    for (const [line, under] of hosts.flat()) {
      const isEverywhere = hosts.every((host) => host.some(([other]) => other === line));
      add(add(outline, line, under), `from ${specifier}${isEverywhere ? "" : ", on some hosts"}`);
    }
  }
  const key = ([line]) => line.replace(/^(type|new) /, "").replace(/^import/, " ");
  return new Map([...outline].sort((a, b) => (key(a) < key(b) ? -1 : 1)));
}
