/** The smallest WebAssembly module that has a `check`. It refuses `pick` with `n` 0, and its state counts the rest. */

const MANIFEST = '{"interface":1,"name":"picky","inputs":{"pick":{"n":[0,9]}}}';
/** Where things are in memory. */
const [BUFFER, STATE, OUTCOME, MESSAGE, MANIFEST_AT] = [512, 0, 16, 32, 48];
const DIGIT = STATE + '....{"picks":'.length;

const I32 = 0x7f;
const [END, I64_LOAD, LOAD_8, STORE_8, CONST, I64_EQZ, ADD, MUL] = [
  0x0b, 0x29, 0x2d, 0x3a, 0x41, 0x50, 0x6a, 0x6c,
];

/** LEB128, always in two bytes. */
const number = (value: number) => [(value & 0x7f) | 0x80, value >> 7];
const sized = (bytes: number[]) => [...number(bytes.length), ...bytes];
const list = (items: number[][]) => [...number(items.length), ...items.flat()];
const section = (id: number, items: number[][]) => [id, ...sized(list(items))];
const constant = (value: number) => [CONST, ...number(value)];
const utf8 = (text: string) => [...Buffer.from(text)];
const textAt = (address: number, text: string) => [
  ...[0, ...constant(address), END],
  ...sized([text.length, 0, 0, 0, ...utf8(text)]),
];

const INCREMENT = [...constant(DIGIT), ...constant(DIGIT), LOAD_8, 0, 0, ...constant(1), ADD, STORE_8, 0, 0];
const FUNCTIONS: [name: string, parameters: number, code: number[]][] = [
  ["manifest", 0, constant(MANIFEST_AT)],
  ["buffer", 1, constant(BUFFER)],
  ["init", 1, constant(0)],
  ["check", 2, [...constant(BUFFER), I64_LOAD, 0, 0, I64_EQZ, ...constant(2), MUL]],
  ["apply", 2, [...INCREMENT, ...constant(0)]],
  ["tick", 0, constant(0)],
  ["outcome", 0, constant(OUTCOME)],
  ["state", 0, constant(STATE)],
  ["message", 0, constant(MESSAGE)],
];

/** A function's type is numbered by how many parameters it has. */
const types = [[], [I32], [I32, I32]].map((parameters) => [0x60, ...sized(parameters), 1, I32]);
const signatures = FUNCTIONS.map(([, parameters]) => [parameters]);
const exported = FUNCTIONS.map(([name], index) => [...sized(utf8(`umpire_${name}`)), 0, index]);
const bodies = FUNCTIONS.map(([, , code]) => sized([0, ...code, END]));

export const CHECKED_WASM = Uint8Array.from([
  ...[...utf8("\0asm"), 1, 0, 0, 0],
  ...section(1, types),
  ...section(3, signatures),
  ...section(5, [[0, 1]]),
  ...section(7, [[...sized(utf8("memory")), 2, 0], ...exported]),
  ...section(10, bodies),
  ...section(11, [
    textAt(STATE, '{"picks":0}'),
    textAt(OUTCOME, '{"score":0}'),
    textAt(MESSAGE, "not zero"),
    textAt(MANIFEST_AT, MANIFEST),
  ]),
]);
