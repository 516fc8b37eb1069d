// Ids that no other tab or request has.

/** `crypto.randomUUID` is missing over plain HTTP. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
