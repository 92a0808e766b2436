import { readHistoryLength } from "./read-params.js";
import { checkParams } from "./refusal.js";
import { type ServedTask, trimHistory } from "./served-task.js";
import { type WireTask, wireState } from "./wire.js";

export interface ListQuery {
  readonly contextId?: string;
  readonly status?: string;
  readonly statusTimestampAfter?: string;
  readonly pageSize?: number;
  readonly pageToken?: string;
  readonly historyLength?: number;
  readonly includeArtifacts?: boolean;
}

export interface TaskPage {
  readonly tasks: readonly WireTask[];
  readonly nextPageToken: string;
  readonly pageSize: number;
  readonly totalSize: number;
}

/** One page, the latest change first. A token is the time of the last task given, so new tasks shift no page. */
export function listTasks(all: readonly ServedTask[], query: ListQuery): TaskPage {
  const { contextId, status, statusTimestampAfter: after, pageSize = 50, pageToken, includeArtifacts } = query;
  const historyLength = readHistoryLength(query.historyLength);
  const since = after ? Date.parse(after) : 0;
  checkParams(Number.isInteger(pageSize) && pageSize >= 1 && pageSize <= 100, "pageSize must be from 1 to 100.");
  checkParams(status !== "UNRECOGNIZED", "status must be a task state, such as TASK_STATE_WORKING.");
  checkParams(
    !after || (/^\d{4}-\d\d-\d\dT/.test(after) && !Number.isNaN(since)),
    "statusTimestampAfter must be an ISO 8601 time, such as 2026-01-31T09:00:00Z.",
  );
  checkParams(!pageToken || /^at\d+(?:\.\d+)?$/.test(pageToken), "pageToken must be the nextPageToken of a page.");

  const matching = all
    .filter(({ record }) => !contextId || record.contextId === contextId)
    .filter(({ record }) => (!status || wireState(record.status.state) === status) && record.status.at >= since)
    .sort((a, b) => b.record.status.at - a.record.status.at);
  const left = pageToken ? matching.filter(({ record }) => record.status.at < Number(pageToken.slice(2))) : matching;
  const page = left.slice(0, pageSize);
  return {
    tasks: page.map((task) => ({
      ...trimHistory(task.view(), historyLength),
      ...(!includeArtifacts && { artifacts: [] }),
    })),
    nextPageToken: left.length > pageSize ? `at${page.at(-1)?.record.status.at}` : "",
    pageSize,
    totalSize: matching.length,
  };
}
