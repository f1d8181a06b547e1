class_name UmpireFaults
extends Logger
## Notices errors in the rules. GDScript has no exceptions: after an error, a function returns a
## default and its caller goes on, so the result would be wrong with nothing to show for it.

## The first error since this was last set to "".
var first: String = ""


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	var is_ours: bool = OS.get_thread_caller_id() == OS.get_main_thread_id()
	if is_ours and first.is_empty() and error_type != ERROR_TYPE_WARNING:
		var place: String = _studios_place(script_backtraces)
		if place.is_empty() and file.begins_with("res://") and not _is_addons(file):
			place = " (%s:%d)" % [file, line]
		first = "the rules failed: %s%s" % [rationale if rationale else code, place]
		# With the stack full, Godot can't call this. It logs underflows as the stack unwinds.
		if code.begins_with("Stack underflow"):
			first = "the rules ran out of stack"


func _studios_place(traces: Array[ScriptBacktrace]) -> String:
	for trace: ScriptBacktrace in traces:
		for frame: int in trace.get_frame_count():
			if not _is_addons(trace.get_frame_file(frame)):
				return " (%s:%d)" % [trace.get_frame_file(frame), trace.get_frame_line(frame)]
	return ""


func _is_addons(file: String) -> bool:
	return file.begins_with("res://addons/umpire/")
