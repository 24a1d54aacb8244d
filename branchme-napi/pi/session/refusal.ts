import type { ErrorCode, Failure } from "../../lib/index.ts";

/** A tool's failure, thrown so that it ends the command. */
export class Refusal extends Error {
  readonly failure: Failure["error"];

  constructor({ error, modelText }: Failure & { modelText: string }) {
    const { stage } = error.facts;
    super(stage ? `${modelText}\nStage: ${stage}` : modelText);
    this.failure = error;
  }
}

export function isRefusal(error: unknown, ...codes: ErrorCode[]): error is Refusal {
  return error instanceof Refusal && codes.includes(error.failure.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a message's `details.error`. */
export function describeFailure(error: unknown): { message: string } {
  return error instanceof Refusal ? error.failure : { message: messageOf(error) };
}
