/** @import { ErrorCode } from "./types.js" */

/** A file that is invalid, or that costs too much to decode. */
export class FormatError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {string} [rule]
   * @param {number} [offset]
   */
  constructor(code, message, rule, offset) {
    super(message);
    this.name = "FormatError";
    /** The specification's name for the error. */
    this.code = code;
    /** The requirement that the file breaks, such as "C7". A costly file breaks none. */
    this.rule = rule;
    /** The byte of the file at which that shows. */
    this.offset = offset;
  }
}

export const outOfMemory = () => new FormatError("limit", "limit: this file needs more memory than there is here");
