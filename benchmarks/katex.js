// Reads a JSON list of [latex, isDisplay], and writes KaTeX's complaint about each, or "".
const katex = require(process.argv[2]);
console.warn = () => {};
const complaints = JSON.parse(require("fs").readFileSync(0, "utf8")).map(([latex, displayMode]) => {
  try {
    katex.renderToString(latex, { displayMode, strict: "ignore", output: "mathml" });
    return "";
  } catch (error) {
    return error.rawMessage || error.message;
  }
});
process.stdout.write(JSON.stringify(complaints));
