class_name UmpireManifest
extends RefCounted
## What rules declare, in the forms that the service and a play need.

const KEYS: Array[String] = ["name", "inputs", "tick_us", "save", "reads", "online", "dealer"]

var name: String
## For each verb, the range of each of its arguments.
var inputs: Dictionary
var tick_us: int
## The verbs that go to the service before they are applied, the dealer's among them.
var online: Array
var dealer: Array
var declared: Dictionary


func _init(rules: UmpireRules) -> void:
	declared = rules.define()
	for key: String in declared:
		if key not in KEYS:
			push_error('define() gives "%s", which is not one of %s' % [key, ", ".join(KEYS)])
	name = declared.name
	inputs = declared.inputs
	tick_us = declared.get("tick_us", 0)
	dealer = declared.get("dealer", [])
	var listed: Array = declared.get("online", [])
	online = listed + dealer.filter(func(verb: String) -> bool: return verb not in listed)


func to_json() -> String:
	var fields: Dictionary = declared.merged({"interface": 1})
	if tick_us:
		fields["plays_on"] = true
	if online:
		fields["online"] = online
	if declared.has("save"):
		fields["settles"] = true
	if online or declared.has("save") or declared.has("reads"):
		fields["interface"] = 2
	return UmpireJson.write(fields)


## The reason why the service would call an input invalid without asking the rules, or "".
func mistake_in(input: Dictionary) -> String:
	if not inputs.has(input.do):
		return "" if input.do == "quit" else '%s has no input "%s"' % [name, input.do]
	for argument: String in inputs[input.do]:
		var value: Variant = input.get(argument)
		var ends: Array = inputs[input.do][argument]
		if value is not int or value < ends[0] or value > ends[1]:
			var parts: Array = [argument, var_to_str(value), ends[0], ends[1]]
			return "%s is %s, not a whole number from %d to %d" % parts
	return ""
