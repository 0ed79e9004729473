// A program that uses the installed package. Usage: node_host.mjs DATABASE CREATE SELECT QUERY
import Database from "better-sqlite3";
import { load } from "auraknn";

const [database, create, select, query] = process.argv.slice(2);
const db = new Database(database);
load(db);
db.exec(create);
for (const { id, dist } of db.prepare<string, { id: number; dist: number }>(select).all(query)) {
  console.log(`${id}|${dist}`);
}
