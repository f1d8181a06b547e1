extends UmpireRules
## Rules that are wrong on purpose.

var _score: int = 0


func define() -> Dictionary:
	return {"name": "fickle", "inputs": {"roll": {}}}


func init(_start: UmpireStart) -> String:
	return ""


func apply(_input: Dictionary) -> void:
	_score = randi() & 0xffffff


func outcome() -> Dictionary:
	return {"score": _score}


func draw() -> String:
	return "<svg>%d</svg>" % random.below(2)
