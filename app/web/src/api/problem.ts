/** A refusal by the server, or the failure to reach it. */
export class Problem extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly status = 0,
  ) {
    super(detail)
  }
}

export function unreachable(): Problem {
  return new Problem('network', 'The server cannot be reached.')
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Problem && error.code === code
}
