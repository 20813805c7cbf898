import { setTimeout as pause } from "node:timers/promises";

/** Tries until `attempt` neither throws nor gives `false`. The deadline only bounds a failure. */
export async function until(what: string, attempt: () => unknown, seconds = 30): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      if ((await attempt()) !== false) return;
    } catch (error) {
      cause = error;
    }
    await pause(100);
  }
  throw new Error(`gave up waiting until ${what}`, { cause });
}
