"use strict";

const path = require("node:path");

const SUFFIX = { darwin: "dylib", win32: "dll" }[process.platform] ?? "so";

function getLoadablePath() {
  return path.join(__dirname, "..", "..", "..", `auraknn.${SUFFIX}`);
}

function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
