// Who uses each exported function and public method, by TypeScript's language service.
// Usage: node code_oracle.cjs TYPESCRIPT_FOLDER PROJECT_FOLDER FILE...
const fs = require("node:fs");
const path = require("node:path");

const [compiler, root, ...names] = process.argv.slice(2);
const ts = require(compiler);
const files = names.map((name) => path.join(root, name));
const options = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  types: [],
};
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => files,
  getScriptVersion: () => "0",
  getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(fs.readFileSync(file, "utf8")),
  getCurrentDirectory: () => root,
  getCompilationSettings: () => options,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});
const program = service.getProgram();
const checker = program.getTypeChecker();

const has = (node, flags) => ts.getCombinedModifierFlags(node) & flags;
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const isMethod = (node) =>
  (ts.isMethodDeclaration(node) && node.body) ||
  (ts.isPropertyDeclaration(node) && isFunction(node.initializer));

function* definitions(source) {
  for (const node of source.statements) {
    if (ts.isVariableStatement(node)) {
      yield* node.declarationList.declarations.filter(
        (each) => has(each, ts.ModifierFlags.Export) && isFunction(each.initializer),
      );
    } else if (has(node, ts.ModifierFlags.Export)) {
      if (ts.isFunctionDeclaration(node) && node.body) yield node;
      if (ts.isClassDeclaration(node)) {
        yield* node.members.filter(
          (each) => isMethod(each) && !has(each, ts.ModifierFlags.NonPublicAccessibilityModifier),
        );
      }
    }
  }
}

function isUse(node, definition) {
  const isLeftOut = (each) =>
    each === definition ||
    ts.isImportDeclaration(each) ||
    ts.isExportDeclaration(each) ||
    ts.isTypeQueryNode(each);
  const isShorthand = ts.isShorthandPropertyAssignment(node.parent);
  if (ts.findAncestor(node, isLeftOut) || (ts.isDeclarationName(node) && !isShorthand)) return false;
  let symbol = isShorthand
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : checker.getSymbolAtLocation(node);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol?.declarations?.includes(definition);
}

for (const file of files) {
  const source = program.getSourceFile(file);
  for (const definition of definitions(source)) {
    if (!definition.name || !ts.isIdentifier(definition.name)) continue;
    const start = definition.name.getStart();
    const [using, related] = [new Set(), new Set()];
    for (const { references } of service.findReferences(file, start) ?? []) {
      for (const { fileName, textSpan } of references) {
        const node = ts.getTouchingPropertyName(program.getSourceFile(fileName), textSpan.start);
        if (!files.includes(fileName) || ts.findAncestor(node, ts.isJSDoc)) continue;
        if (node === definition.name) continue;
        related.add(path.relative(root, fileName));
        if (isUse(node, definition)) using.add(path.relative(root, fileName));
      }
    }
    const line = source.getLineAndCharacterOfPosition(start).line + 1;
    const where = { name: definition.name.text, path: path.relative(root, file), line };
    console.log(JSON.stringify({ ...where, using: [...using], related: [...related] }));
  }
}
