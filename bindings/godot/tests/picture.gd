extends "checks.gd"
## Drives the demo, digs, and saves its picture to the path that follows `--`.


func run():
	var demo = load("res://main.tscn").instantiate()
	root.add_child(demo)
	# A software driver is slow, so only the pictures are drawn.
	RenderingServer.render_loop_enabled = false
	var start = demo.buggy.position
	var throttle = InputEventKey.new()
	throttle.physical_keycode = KEY_W
	throttle.pressed = true
	Input.parse_input_event(throttle)
	await steps(150)
	demo.buggy.freeze = true
	var clearance = demo.buggy.position.y - demo.ground.floor_below(demo.buggy.position).point.y
	check(start.distance_to(demo.buggy.position) > 10 and absf(clearance - 0.7) < 0.3, clearance)

	var plain = await picture(demo)
	var pixel = Vector2(0.8, 0.6) * Vector2(plain.get_size())
	demo.dig(pixel)
	var dug = await picture(demo)
	var change = plain.get_pixelv(pixel) - dug.get_pixelv(pixel)
	check(Vector3(change.r, change.g, change.b).length() > 0.05, "the crater shows")
	dug.save_png(OS.get_cmdline_user_args()[0])


func picture(demo):
	await steps(90)
	while not demo.ground.is_drawn():
		OS.delay_msec(5)
		await process_frame
	await steps(40)
	for _frame in 2:
		RenderingServer.force_draw()
	return root.get_texture().get_image()
