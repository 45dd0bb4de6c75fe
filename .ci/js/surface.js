// Prints the public surface of the npm package and of wire.js for .ci/api, as the TypeScript
// compiler sees it. Each line is one promise, so that a compatible change only adds lines.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { API, SymbolFlags } from "typescript/sync";

/** @import { Signature, Symbol, Type } from "typescript/sync" */

const client = resolve("framework/client/js"), wire = resolve("framework/internal/pages/wire.js");
/** @type {{ name: string, exports: Record<string, { types: string, default: string }> }} */
const manifest = JSON.parse(readFileSync(`${client}/package.json`, "utf8"));
const modules = new Map(Object.entries(manifest.exports).map(([path, { types }]) => [manifest.name + path.slice(1), resolve(client, types)]));
modules.set("wire.js", wire);

const api = new API();
const { checker } = api.createProgram([...modules.values()], api.parseConfigFile(resolve(".ci/js/client.json")).options).getProject();

const toUser = 1, fromUser = -1, neither = 0;
const noTruncation = 1;
/** @param {Type} type */
const text = (type) => checker.typeToString(type, undefined, noTruncation);
/** @param {Type} generic */
function withConstraint(generic) {
  const constraint = checker.getBaseConstraintOfType(generic);
  return constraint ? `${text(generic)} extends ${text(constraint)}` : text(generic);
}
/** @param {Symbol} symbol */
const isOurs = (symbol) => symbol.declarations.some(({ path }) => [client, wire].some((ours) => path.toLowerCase().startsWith(ours.toLowerCase())));
/** @param {Symbol} symbol */
const isOptional = (symbol) => (symbol.flags & SymbolFlags.Optional) !== 0;
/** @param {Type} type */
const membersOf = (type) => type.getProperties().filter((member) => isOurs(member) && !member.name.includes("#"));

/** @type {Set<string>} */
const lines = new Set(), seen = new Set();

/**
 * Lists each number of arguments that a function takes, so that it may gain an optional one.
 * @param {string} name
 * @param {Signature} signature
 */
function listCalls(name, signature) {
  const generics = signature.getTypeParameters().map(withConstraint).join(", "), parameters = signature.getParameters();
  const types = parameters.map((parameter) => `${parameter.name}: ${text(checker.getTypeOfSymbol(parameter))}`);
  const declarations = parameters.map((parameter) => parameter.valueDeclaration?.resolve());
  const needed = declarations.findLastIndex((node) => !(node && (("questionToken" in node && node.questionToken) || ("initializer" in node && node.initializer)))) + 1;
  for (let count = needed; count <= types.length; count++) {
    lines.add(`${name}${generics && `<${generics}>`}(${types.slice(0, count).join(", ")}): ${text(checker.getReturnTypeOfSignature(signature))}`);
  }
}

/**
 * @param {string} owner
 * @param {Type} type
 */
function listMembers(owner, type) {
  for (const member of membersOf(type)) {
    const name = `${owner}.${member.name}${isOptional(member) ? "?" : ""}`, memberType = checker.getTypeOfSymbol(member);
    if (member.flags & SymbolFlags.Method) memberType.getCallSignatures().forEach((signature) => listCalls(name, signature));
    else lines.add(`${name}: ${text(memberType)}${checker.isReadonlySymbol(member) ? ", read only" : ""}`);
  }
}

/**
 * Lists every named type of ours that a type leads to, whether or not it is exported.
 * @param {Type} type
 * @param {number} flow which way its values go
 */
function follow(type, flow) {
  if (seen.has(`${type.id} ${flow}`)) return;
  seen.add(`${type.id} ${flow}`);
  const parts = [...type.getAliasTypeArguments()], symbol = type.getAliasSymbol() ?? type.getSymbol();
  if (type.isUnionType() || type.isIntersectionType()) parts.push(...type.getTypes());
  if (type.isTypeReference()) parts.push(...checker.getTypeArguments(type));
  if (type.isIndexedAccessType()) parts.push(type.getObjectType());
  if (type.isObjectType() && symbol && isOurs(symbol)) {
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      signature.getParameters().forEach((parameter) => follow(checker.getTypeOfSymbol(parameter), -flow));
      parts.push(checker.getReturnTypeOfSignature(signature));
    }
    parts.push(...membersOf(type).map((member) => checker.getTypeOfSymbol(member)));
    const isClass = symbol.flags & SymbolFlags.Class, home = symbol.declarations[0].path.endsWith("/wire.js") ? "wire.js" : "type";
    if (type.getAliasSymbol() || (isClass && type.getConstructSignatures().length === 0)) {
      const name = `${home} ${text(type)}`, required = membersOf(type).filter((member) => !isOptional(member)).map((member) => member.name);
      listMembers(name, type);
      type.getBaseTypes()?.forEach((base) => lines.add(`${name} extends ${text(base)}`));
      // What users write themselves can gain no required member.
      if (flow === fromUser && !isClass) lines.add(`${name} needs {${required.sort().join(", ")}}`);
    }
  }
  parts.forEach((part) => follow(part, flow));
}

// The types promise nothing if the code is not where the manifest says.
for (const [path, files] of Object.entries(manifest.exports)) {
  for (const name of Object.keys(await import(resolve(client, files.default)))) lines.add(`${manifest.name + path.slice(1)} ${name}, at run time`);
}

for (const [module, file] of modules) {
  const source = checker.getSymbolOfSourceFile(file);
  if (!source) throw new Error(`${file} is no module`);
  for (const exported of checker.getExportsOfModule(source)) {
    const name = `${module} ${exported.name}`, symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (symbol.flags & SymbolFlags.Value) {
      const type = checker.getTypeOfSymbol(symbol);
      lines.add(name);
      type.getCallSignatures().forEach((signature) => listCalls(name, signature));
      type.getConstructSignatures().forEach((signature) => listCalls(`${name} new`, signature));
      if (type.isObjectType()) listMembers(name, type);
      else lines.add(`${name}: ${text(type)}`);
      follow(type, toUser);
    }
    if (symbol.flags & SymbolFlags.TypeAlias) {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      for (const choice of type.isUnionType() ? type.getTypes() : [type]) lines.add(`${name} may be ${text(choice)}`);
      follow(type, neither);
    }
  }
}
api.close();

/**
 * @param {string} name
 * @param {unknown} value
 */
function listFields(name, value) {
  if (Array.isArray(value)) listFields(`${name}[]`, value[0]);
  else if (value?.constructor === Object) Object.entries(value).forEach(([key, field]) => listFields(`${name}.${key}`, field));
  else lines.add(`${name}: ${value?.constructor.name}`);
}

// wire.js makes its messages from a table, which has no types. A payload of ones has one of everything.
const { decodeControl } = await import(`data:text/javascript,${encodeURIComponent(readFileSync(wire, "utf8"))}`);
for (let opcode = 0; opcode < 1 << 16; opcode++) {
  const message = decodeControl({ channel: 0, opcode, payload: new Uint8Array(256).fill(1) });
  if (message) listFields(`wire.js message ${opcode} ${message.type}`, message);
}

console.log([...lines].join("\n"));
