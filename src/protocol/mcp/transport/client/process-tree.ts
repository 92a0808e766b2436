import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { sleep } from "../../../../core/index.js";

interface Row {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
}

const GRACE_MS = 1000;
const POLL_MS = 20;

const groups = new Set<number>();

function killGroups(): void {
  for (const group of groups) signal(-group, "SIGKILL");
}

/** The group that `leader` heads dies with this process, even if nobody ends it first. */
export function adoptTree(leader: number): void {
  if (groups.size === 0) process.on("exit", killGroups);
  groups.add(leader);
}

/** Ends the group of `leader`, and descendants that have left it: by `askToLeave`, then SIGTERM, then SIGKILL. */
export async function endTree(leader: number, askToLeave: () => void): Promise<void> {
  let members = new Set<number>();
  const survey = async () => {
    const rows = await livingProcesses();
    if (!rows) return signal(-leader, 0);
    members = new Set(rows.filter(({ pid, group }) => group === leader || members.has(pid)).map(({ pid }) => pid));
    for (const member of members) for (const { pid, parent } of rows) if (parent === member) members.add(pid);
    return members.size > 0;
  };
  const send = (name: NodeJS.Signals) => () => {
    for (const target of [-leader, ...members]) signal(target, name);
  };
  // The first survey comes before anything exits, since an orphan no longer shows whose it was.
  let alive = await survey();
  for (const step of [askToLeave, send("SIGTERM"), send("SIGKILL")]) {
    if (alive) step();
    for (const until = Date.now() + GRACE_MS; alive && Date.now() < until; alive = await survey()) await sleep(POLL_MS);
  }
  groups.delete(leader);
  if (groups.size === 0) process.off("exit", killGroups);
}

export async function killWindowsTree(pid: number | null | undefined): Promise<void> {
  if (pid) await output("taskkill", ["/pid", String(pid), "/t", "/f"]);
}

function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}

function output(command: string, args: string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(command, args, { timeout: 5000, windowsHide: true }, (error, text) => resolve(error ? undefined : text));
  });
}

/** Zombies are left out: in a container with no init, nothing ever reaps them. */
async function livingProcesses(): Promise<Row[] | undefined> {
  const lines =
    process.platform === "linux" ? procLines() : (await output("ps", ["-Ao", "pid=,stat=,ppid=,pgid="]))?.split("\n");
  return lines?.flatMap((line) => {
    const [pid, state, parent, group] = line.trim().split(/\s+/);
    return state && !state.startsWith("Z") ? [{ pid: Number(pid), parent: Number(parent), group: Number(group) }] : [];
  });
}

/** Slim images have no `ps`. */
function procLines(): string[] | undefined {
  const stat = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/\(.*\)/s, "");
    } catch {
      return "";
    }
  };
  return stat("self")
    ? readdirSync("/proc")
        .filter((name) => /^\d+$/.test(name))
        .map(stat)
    : undefined;
}
