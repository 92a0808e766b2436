import { isObject } from "../../../../core/index.js";
import type { Exchange } from "./sdk.js";

/** Sends progress, if the client asked for it. MCP wants a number that rises, so any other report counts as one more. */
export function progressReporter({ progressToken, notify }: Exchange): (report: unknown) => void {
  let last = Number.NEGATIVE_INFINITY;
  return (report) => {
    if (progressToken === undefined) return;
    const fields = isObject(report) ? report : { [typeof report === "number" ? "progress" : "message"]: report };
    const { total, message } = fields;
    const progress = Number.isFinite(fields.progress) ? Number(fields.progress) : Math.max(last, 0) + 1;
    if (progress <= last) return;
    last = progress;
    const params = {
      progressToken,
      progress,
      ...(Number.isFinite(total) && { total: Number(total) }),
      ...(typeof message === "string" && { message }),
    };
    notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
