extends UmpireRules
## Makes each kind of mistake that Godot only logs.

var _score: int = 0
var _fact: Variant = 0


func define() -> Dictionary:
	return {"name": "careless", "inputs": {"slip": {"kind": [0, 8]}}}


func init(_start: UmpireStart) -> String:
	return ""


func apply(input: Dictionary) -> void:
	var nothing: Node = null
	match input.kind:
		0:
			_score = 1 % _score
		1:
			_score = nothing.get_child_count()
		2:
			_score = input.missing
		3:
			_score = PackedInt32Array()[_score]
		4:
			apply(input)
		5:
			assert(_score == 1, "the score is not 1")
		6:
			[].remove_at(0)
		7:
			_score = random.below(0)
		8:
			_fact = Vector2.ONE


func outcome() -> Dictionary:
	return {"score": _score, "fact": _fact}
