/** Stand-ins for the two ways by which libraries find the global object. The page's own must stay out of reach. */

export function makeGlobalObject(members: object): object {
  const globalObject = { ...members, Function: refuseCode };

  // Older libraries run `Function("return this")()`.
  function refuseCode(source: string): () => object {
    if (source !== "return this") throw new TypeError("a module can't make a function from text");
    return () => globalObject;
  }
  refuseCode.prototype = Function.prototype;

  return Object.assign(globalObject, { globalThis: globalObject, global: globalObject });
}
