extends RefCounted
## One player's logs in progress, and replays in the outbox.
##
## A write that fails is only a warning, because a full disk must not stop a play from being sent.

var _folder: String


func _init(folder: String, player: String) -> void:
	# An id may be too long for a file's name, or differ from another only by case.
	_folder = folder.path_join(player.sha256_text().left(16))
	DirAccess.make_dir_recursive_absolute(_folder)


func logs() -> Array[String]:
	return _sessions_with("log")


func outbox() -> Array[String]:
	return _sessions_with("replay")


## The inputs up to the first line that a crash cut short.
func read_log(session: String) -> Array[Dictionary]:
	var inputs: Array[Dictionary] = []
	for line: String in FileAccess.get_file_as_string(_path(session, "log")).split("\n"):
		var input: Dictionary = UmpireJson.parse_object(line)
		if input.is_empty():
			break
		inputs.append(input)
	return inputs


func append_to_log(session: String, input: String) -> void:
	var path: String = _path(session, "log")
	var exists: bool = FileAccess.file_exists(path)
	_store(path, FileAccess.READ_WRITE if exists else FileAccess.WRITE, input + "\n")


func write_log(session: String, inputs: Array[Dictionary]) -> void:
	var lines: PackedStringArray = inputs.map(UmpireJson.write)
	lines.append("")
	_replace(_path(session, "log"), "\n".join(lines))


func read_replay(session: String) -> Dictionary:
	return UmpireJson.parse_object(FileAccess.get_file_as_string(_path(session, "replay")))


func write_replay(session: String, replay: Dictionary) -> void:
	_replace(_path(session, "replay"), UmpireJson.write(replay))


func remove_log(session: String) -> void:
	DirAccess.remove_absolute(_path(session, "log"))


func remove_replay(session: String) -> void:
	DirAccess.remove_absolute(_path(session, "replay"))


func remove(session: String) -> void:
	# The replay goes last, so that a crash in between leaves what the next client will clear up.
	remove_log(session)
	remove_replay(session)


func _sessions_with(kind: String) -> Array[String]:
	var sessions: Array[String] = []
	if DirAccess.dir_exists_absolute(_folder):
		for file: String in DirAccess.get_files_at(_folder):
			if file.get_extension() == kind:
				sessions.append(file.get_basename())
	return sessions


func _path(session: String, kind: String) -> String:
	return _folder.path_join("%s.%s" % [session.validate_filename(), kind])


## A crash leaves the old text or the new.
func _replace(path: String, text: String) -> void:
	var draft: String = path + ".new"
	if _store(draft, FileAccess.WRITE, text) and DirAccess.rename_absolute(draft, path) != OK:
		push_warning("Umpire can't replace %s, so a crash would lose this play" % path)


func _store(path: String, mode: FileAccess.ModeFlags, text: String) -> bool:
	var file: FileAccess = FileAccess.open(path, mode)
	if file:
		file.seek_end()
		if file.store_string(text):
			file.close()
			return true
	push_warning("Umpire can't write %s, so a crash would lose this play" % path)
	return false
