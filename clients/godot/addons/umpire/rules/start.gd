class_name UmpireStart
extends RefCounted
## What [method UmpireRules.init] is given. It can't be used once that has returned.

## The player chooses this, so check it.
var setup: Dictionary
## A copy of the player's save, so changing it stores nothing.
var save: Dictionary:
	get:
		var player: Dictionary = _look().player
		return player.save if player.get("save") else {}
var level: int:
	get:
		return _look().player.level
## How many the player has of each asset in "reads".
var assets: Dictionary:
	get:
		return _look().player.assets
## The start's date, in days since 1970.
var day: int:
	get:
		return _look().day

var _manifest: UmpireManifest
var _given: Dictionary
var _charges: Array[String] = []
var _knows: bool = false
var _is_closed: bool = false


func _init(manifest: UmpireManifest, chosen: Dictionary, given: Dictionary) -> void:
	_manifest = manifest
	_given = given
	setup = chosen


## Has the start take one of the config's prices. If the player can't pay, there is no start.
func charge(price: String) -> void:
	_check_open()
	_charges.append(price)


## Ends the start, and gives its record. The service stores the player only if the rules looked.
func close() -> Dictionary:
	_is_closed = true
	return {"charges": _charges, "knows": _knows}


func _look() -> Dictionary:
	_check_open()
	_knows = true
	if not _given.get("player"):
		var none: Dictionary = {}
		for asset: String in _manifest.declared.get("reads", []):
			none[asset] = 0
		var first: Variant = UmpireJson.parse(UmpireJson.write(_manifest.declared.get("save", {})))
		_given = {"player": {"save": first, "level": 1, "assets": none}, "day": 0}
	return _given


func _check_open() -> void:
	if _is_closed:
		push_error("the start was used after init had returned")
