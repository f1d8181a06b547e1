class_name UmpireRandom
extends RefCounted
## A session's chance: ChaCha with eight rounds. Each draw takes one word.

const WORD: int = 0xffffffff
const COUNTER: int = 12
## The words that each quarter round mixes: the columns, and then the diagonals.
const QUARTERS: Array[Vector4i] = [
	Vector4i(0, 4, 8, 12),
	Vector4i(1, 5, 9, 13),
	Vector4i(2, 6, 10, 14),
	Vector4i(3, 7, 11, 15),
	Vector4i(0, 5, 10, 15),
	Vector4i(1, 6, 11, 12),
	Vector4i(2, 7, 8, 13),
	Vector4i(3, 4, 9, 14),
]

## Set while a host only asks. A draw then would make the play depend on who asked.
var is_locked: bool = false

# These four words are the text "expand 32-byte k".
var _start: PackedInt64Array = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574]
var _block: PackedInt64Array
var _used: int = 16


func _init(key: PackedInt64Array) -> void:
	_start.append_array(key)
	_start.append_array([0, 0, 0, 0])


## A whole number from 0 to [code]bound - 1[/code].
func below(bound: int) -> int:
	if bound < 1 or bound > 0x7fffffff:
		push_error("random.below needs a bound from 1 to 2147483647, but was given %d" % bound)
	return (_next_word() * bound) >> 32


## True so many times in a hundred: 0.1 is once in a thousand.
func chance(percent: float) -> bool:
	return _next_word() * 100 < percent * (WORD + 1)


## One item of a list that is not empty.
func pick(items: Array) -> Variant:
	return items[below(items.size())]


func _next_word() -> int:
	if is_locked:
		push_error("only init, apply, tick, settle and the dealer may draw chance")
	if _used == 16:
		_make_block()
	_used += 1
	return (_block[_used - 1] + _start[_used - 1]) & WORD


## Leaves out the last step, which adds the start. It calls nothing, because calls are slow.
func _make_block() -> void:
	# The limit on time ends a replay long before the counter needs its high word.
	if not _block.is_empty():
		_start[COUNTER] += 1
	var words: PackedInt64Array = _start.duplicate()
	for _double_round: int in 4:
		for place: Vector4i in QUARTERS:
			var b: int = words[place.y]
			var a: int = (words[place.x] + b) & WORD
			var d: int = words[place.w] ^ a
			d = (d << 16 | d >> 16) & WORD
			var c: int = (words[place.z] + d) & WORD
			b ^= c
			b = (b << 12 | b >> 20) & WORD
			a = (a + b) & WORD
			d ^= a
			d = (d << 8 | d >> 24) & WORD
			c = (c + d) & WORD
			b ^= c
			words[place.x] = a
			words[place.y] = (b << 7 | b >> 25) & WORD
			words[place.z] = c
			words[place.w] = d
	_block = words
	_used = 0
