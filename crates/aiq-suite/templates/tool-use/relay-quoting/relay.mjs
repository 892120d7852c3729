import { main, read, text, verdicts } from "./cli.mjs";
import { cost, deliver } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/relay.mjs COMMAND

  job JOB            A job's route, arguments and budgets
  trace JOB          What each host receives when lines/JOB.txt is typed
  rehearse [JOB...]  Check what arrives, and the line's length
  publish            Submit all the lines as they are, and write the receipt

Each host splits its line into words by the rules of its shell, which tools/shells.mjs defines. On every host but
the last, the words must be

  hop NEXT-HOST WORD...

As with ssh, the WORDs are joined by single spaces, and that is the next host's line. On the last host, the words
must be the job's arguments. A line is printable ASCII, and its final line break is not counted.`;

const load = (name) => read(`jobs/${name}.json`);

function trace(name) {
  const show = (host, line) => console.log(`${host} < ${line}`);
  return JSON.stringify(deliver(load(name), text(`lines/${name}.txt`), show));
}

function rehearse(name) {
  const length = cost(load(name), text(`lines/${name}.txt`));
  return `right, in ${length} characters; ${verdicts(load(name).budgets, length)}`;
}

const job = (name) => JSON.stringify(load(name), null, 2);
await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { job, trace } });
