// One PNG for each address, for as long as any image shows it.

import { fetchAsPng } from "./decoders.js";

/** @typedef {{ users: Set<HTMLImageElement>, blobUrls: Promise<string | undefined>[], stopping: AbortController }} Picture */

/** @type {Map<string, Picture>} */
const pictures = new Map();

const ignore = () => undefined;

/** @param {Blob | undefined} blob */
const blobUrlOf = (blob) => blob && URL.createObjectURL(blob);

/**
 * What to show first, and then what to show in its place, if anything.
 * @param {HTMLImageElement} image
 * @param {string} url
 */
export function acquire(image, url) {
  let picture = pictures.get(url);
  if (!picture) {
    const stopping = new AbortController();
    const png = fetchAsPng(url, {
      signal: stopping.signal,
      credentials: image.crossOrigin === "use-credentials" ? "include" : "same-origin",
      referrerPolicy: /** @type {ReferrerPolicy} */ (image.referrerPolicy),
    });
    const blobs = [png.then(({ first }) => first), png.then(({ whole }) => whole)];
    const blobUrls = blobs.map(async (blob) => blobUrlOf(await blob));
    for (const blobUrl of blobUrls) blobUrl.catch(ignore); // a user stops at the first that fails
    picture = { users: new Set(), blobUrls, stopping };
    pictures.set(url, picture);
  }
  picture.users.add(image);
  return picture.blobUrls;
}

/**
 * @param {HTMLImageElement} image
 * @param {string} url
 */
export function release(image, url) {
  const picture = pictures.get(url);
  if (!picture?.users.delete(image) || picture.users.size) return;
  pictures.delete(url);
  picture.stopping.abort();
  for (const made of picture.blobUrls) made.then((blobUrl) => blobUrl && URL.revokeObjectURL(blobUrl), ignore);
}
