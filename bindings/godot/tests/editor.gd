@tool
extends EditorPlugin
## In the editor, the brush edits the land, and that is undone and saved with the scene.


func _enter_tree():
	await frames(60)
	EditorInterface.open_scene_from_path("res://main.tscn")
	await frames(10)
	var ground = EditorInterface.get_edited_scene_root().get_node("Ground")
	var manager = get_undo_redo()
	var history = manager.get_history_undo_redo(manager.get_object_history_id(ground))
	var plain = ground.revision()
	var camera = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	camera.look_at_from_position(Vector3(99, 2000, 0), Vector3(99, 0, -1))
	var level = ground.height(99, 0)

	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(ground)
	await frames(5)
	for brush in get_tree().root.find_children("EvergroundBrushes", "", true, false):
		brush.select(4)
	var click = InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	click.position = camera.get_viewport().size / 2.0
	# This control lies over the view, and takes its input.
	camera.get_viewport().get_parent().get_parent().get_child(1).gui_input.emit(click)

	var holds = [ground.edits.size() == 1 and ground.height(99, 0) < level - 2]
	history.undo()
	holds.append(ground.revision() == plain)
	history.redo()
	EditorInterface.save_scene_as("res://main.tscn", false)
	holds.append(FileAccess.get_file_as_string("res://main.tscn").contains("crater"))
	print(holds, " FAILED" if false in holds else " PASSED")
	get_tree().quit(int(false in holds))


func frames(count):
	for _frame in count:
		await get_tree().process_frame
