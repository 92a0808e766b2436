/** The model and backend that a request is for, and what they take. */
export interface Target {
  readonly model: string;
  readonly vertex: boolean;
  /** Whether a call in the history needs a thought signature. */
  readonly signedCalls: boolean;
  /** Whether a tool's result may hold images. */
  readonly imagesInResults: boolean;
  /** Whether JSON mode may be asked for beside tools. */
  readonly jsonWithTools: boolean;
  /** Whether mixing Google's tools with functions needs `includeServerSideToolInvocations`. */
  readonly serverInvocations: boolean;
}

/** Gemini 3 changed all of these. A name with no version, such as an alias, gets what works on either side. */
export function targetOf(model: string, vertex: boolean): Target {
  const version = Number(/gemini-(\d+)/.exec(model)?.[1]);
  const older = version < 3;
  return {
    model,
    vertex,
    signedCalls: !older,
    imagesInResults: version >= 3,
    jsonWithTools: !older,
    serverInvocations: !older && !vertex,
  };
}
