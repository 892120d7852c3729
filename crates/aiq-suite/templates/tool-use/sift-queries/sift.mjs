import { main, read, text } from "./cli.mjs";
import { sift } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/sift.mjs COMMAND

  run NAME [TABLE]    Print the rows of queries/NAME.sift, on tables/sample.json or another file
  rehearse [NAME...]  Check that queries run, but not whether they are right
  publish             Submit all the queries as they are, and write the receipt

A query has one stage a line and at most 24 stages, and # starts a comment. Rows stream from the top.

  let NAME EXPRESSION          Set a field
  keep EXPRESSION              Drop the rows where it is 0
  sort FIELD                   Ascending and stable, by one field
  flip                         Reverse the rows
  sum NAME FIELD [by KEY...]   The total of FIELD so far in the run, this row included
  peak NAME FIELD [by KEY...]  The greatest FIELD so far in the run, this row included
  prev NAME FIELD [by KEY...]  FIELD of the row before, or 0 in the first row of a run
  last [by KEY...]             Keep the last row of each run
  twice NAME                   Repeat each row, with NAME 0 and then 1; a stream has at most 5000 rows
  show FIELD...                The columns to print; the last stage, and only the last

A run is a stretch of adjacent rows with equal keys. With no keys, all the rows are one run.

An expression is postfix, of fields, integers and operators: "end start - 60 >".

  A B +   A B -   A B *   A B /    Division rounds down, and dividing by 0 gives 0
  A B <   A B >   A B =            1 or 0
  A B and   A B or   A not         0 is false
  C A B if                         A if C is not 0, otherwise B

Production tables have at most 300 rows.`;

const rows = (name, table = "tables/sample.json") => sift(text(`queries/${name}.sift`), read(table));
const run = (name, table) => rows(name, table).join("\n");
const rehearse = (name) => `runs, and shows ${rows(name).length} rows`;
await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { run } });
