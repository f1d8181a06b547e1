class_name UmpireJson
## JSON whose whole numbers are ints. Godot's own reads every number as a float.

const MAX_DEPTH: int = 64
const MAX_EXACT: float = 9007199254740992.0

## Godot writes one control character as \v, and leaves most others as they are. Neither is JSON.
static var _not_json: RegEx = RegEx.create_from_string(r"\\\\(*SKIP)(*FAIL)|\\v|[\x01-\x1f]")


## Gives null if the text is not JSON.
static func parse(text: String) -> Variant:
	var json: JSON = JSON.new()
	return _with_ints(json.data) if json.parse(text) == OK else null


## Gives an empty dictionary if the text is not a JSON object.
static func parse_object(text: String) -> Dictionary:
	var value: Variant = parse(text)
	return value if value is Dictionary else {}


## Keeps the order of keys. A value that JSON can't hold, such as a Vector2, is an error.
static func write(value: Variant) -> String:
	_check_plain(value, 0)
	var text: String = JSON.stringify(value, "", false, true)
	var found: RegExMatch = _not_json.search(text)
	while found:
		var code: int = 11 if found.get_string() == r"\v" else found.get_string().unicode_at(0)
		text = text.left(found.get_start()) + (r"\u%04x" % code) + text.substr(found.get_end())
		found = _not_json.search(text, found.get_start())
	return text


static func _with_ints(value: Variant) -> Variant:
	if value is float:
		var number: float = value
		if number == floorf(number) and absf(number) <= MAX_EXACT:
			return int(number)
	elif value is Array:
		var items: Array = value
		for index: int in items.size():
			items[index] = _with_ints(items[index])
	elif value is Dictionary:
		for key: String in value:
			value[key] = _with_ints(value[key])
	return value


static func _check_plain(value: Variant, depth: int) -> void:
	var type: int = typeof(value)
	if depth > MAX_DEPTH:
		push_error("this JSON is too deep, or holds itself")
	elif type == TYPE_DICTIONARY:
		for key: Variant in value:
			if not (key is String or key is StringName):
				push_error("a key in JSON must be a text, but is %s" % var_to_str(key))
			_check_plain(value[key], depth + 1)
	elif type >= TYPE_ARRAY and type != TYPE_PACKED_BYTE_ARRAY:
		for item: Variant in value:
			_check_plain(item, depth + 1)
	elif type == TYPE_FLOAT:
		var number: float = value
		if not is_finite(number):
			push_error("JSON can't hold %s" % number)
	elif type > TYPE_STRING and type != TYPE_STRING_NAME:
		push_error("JSON can't hold a %s" % type_string(type))
