// One PNG for each address, for as long as any image shows it.

import { fetchAsPng } from "./decoders.js";

/** @typedef {{ users: Set<HTMLImageElement>, blobUrl: Promise<string>, stopping: AbortController }} Picture */

/** @type {Map<string, Picture>} */
const pictures = new Map();

/**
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
    picture = { users: new Set(), blobUrl: png.then((blob) => URL.createObjectURL(blob)), stopping };
    pictures.set(url, picture);
  }
  picture.users.add(image);
  return picture.blobUrl;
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
  picture.blobUrl.then(
    (blobUrl) => {
      URL.revokeObjectURL(blobUrl);
    },
    () => undefined, // its users have been told
  );
}
