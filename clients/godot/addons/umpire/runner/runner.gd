extends Node
## The main scene of a runner's pack. It answers on standard output until standard input ends.

const Steps := preload("steps.gd")
## More than any line that the service sends.
const LINE_BYTES: int = 1 << 23


func _ready() -> void:
	var faults: UmpireFaults = UmpireFaults.new()
	OS.add_logger(faults)
	# Whatever the rules print would be taken for an answer, and Godot can't send it elsewhere.
	Engine.print_to_stdout = false
	var problem: String = _serve(faults)
	OS.remove_logger(faults)
	if problem:
		printerr(problem)
	get_tree().quit(1 if problem else 0)


## Returns the reason if it can't.
func _serve(faults: UmpireFaults) -> String:
	if not OS.is_debug_build():
		return "a release build of Godot ignores errors in the rules. Use the editor's binary"
	var paths: PackedStringArray = ProjectSettings.get_setting("umpire/rules")
	var build: String = ProjectSettings.get_setting("umpire/build")
	var steps: Steps = Steps.new(paths, build, faults)
	if faults.first:
		return faults.first + ". They can use only what is in their own folder"
	var line: String = OS.read_string_from_stdin(LINE_BYTES)
	while line:
		var answer: String = steps.answer(line)
		Engine.print_to_stdout = true
		print(answer)
		Engine.print_to_stdout = false
		line = OS.read_string_from_stdin(LINE_BYTES)
	return ""
