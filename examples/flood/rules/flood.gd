class_name Flood
extends UmpireRules
## Paint the top left patch, so that it joins its neighbours, until it fills the board.

const SIZE: int = 8
const MOVES: int = 16
const COLOURS: Array[String] = ["crimson", "gold", "seagreen", "royalblue", "orchid"]

## The colour that each cell was dealt, row by row, or -1 once it is in the patch.
var cells: PackedInt32Array = []
var patch_colour: int
var patch_size: int = 0
var moves_left: int = MOVES

## The cells beside the patch, which are all that a move need look at.
var _edge: PackedInt32Array = [0]


func define() -> Dictionary:
	return {"name": "flood", "inputs": {"paint": {"colour": [0, COLOURS.size() - 1]}}}


func init(_start: UmpireStart) -> String:
	for _cell: int in SIZE * SIZE:
		cells.append(random.below(COLOURS.size()))
	_paint(cells[0])
	return ""


func check(input: Dictionary) -> String:
	return "the patch has that colour" if input.colour == patch_colour else ""


func apply(input: Dictionary) -> void:
	var colour: int = input.colour
	_paint(colour)
	moves_left -= 1


func is_over() -> bool:
	return moves_left == 0 or _edge.is_empty()


func outcome() -> Dictionary:
	var completed: bool = _edge.is_empty()
	var bonus: int = 20 * (moves_left + 1) if completed else 0
	return {"score": patch_size + bonus, "completed": completed, "moves": MOVES - moves_left}


func state() -> String:
	return str([cells, patch_colour, moves_left])


func describe(_input: Dictionary) -> String:
	return "painted the patch %s, and it has %d cells" % [COLOURS[patch_colour], patch_size]


func draw() -> String:
	var svg: String = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'>" % [SIZE, SIZE]
	for y: int in SIZE:
		for x: int in SIZE:
			svg += "<rect x='%d' y='%d' width='1' height='1' fill='%s'/>" % [x, y, colour_at(x, y)]
	return svg + "</svg>"


func colour_at(x: int, y: int) -> String:
	var colour: int = cells[y * SIZE + x]
	return COLOURS[patch_colour if colour < 0 else colour]


func _paint(colour: int) -> void:
	patch_colour = colour
	var next: int = 0
	while next < _edge.size():
		var cell: int = _edge[next]
		if cells[cell] != colour:
			next += 1
			continue
		cells[cell] = -1
		patch_size += 1
		_edge.remove_at(next)
		_reach(cell - SIZE, cell >= SIZE)
		_reach(cell + SIZE, cell < cells.size() - SIZE)
		_reach(cell - 1, cell % SIZE > 0)
		_reach(cell + 1, cell % SIZE < SIZE - 1)


func _reach(cell: int, exists: bool) -> void:
	if exists and cells[cell] >= 0 and not _edge.has(cell):
		_edge.append(cell)
