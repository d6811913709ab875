extends "checks.gd"
## The pinned heights, recipes' files, edits and queries.

const PLACES = [[3.0, 5.0], [-71234.5, -9876.25], [4.0e11, -3.0e11]]


func run():
	pinned_heights("alpine")
	pinned_heights("mainland")
	saved_worlds()
	edits_and_origin()
	a_height_map()
	await reloading()
	var example = load("res://readme.gd").new()
	root.add_child(example)
	check(example.get_child(0).edits.size() == 1, "the README's script runs")


## As `tests/same_bits.rs` spreads its points and hashes its answers.
func pinned_heights(preset):
	var source = FileAccess.get_file_as_string(in_checkout("tests/same_bits.rs"))
	var pinned = source.get_slice('("%s", [' % preset, 1).get_slice("]", 0).split(",")
	var ground = EvergroundTerrain.new()
	ground.preset = preset
	ground.world_seed = 0x0123456789ABCDEF
	for index in PLACES.size():
		var x = PLACES[index][0]
		var z = PLACES[index][1]
		var heights = PackedFloat64Array()
		for run in [[3e4, 200], [5e4, 250], [6.0, 250], [0.7, 250]]:
			for step in run[1]:
				var offsets = PackedInt32Array([step * 3242174889, step * 2447445413])
				var east = offsets[0] / 2147483647.0 * run[0]
				heights.append(ground.height(x + east, z + offsets[1] / 2147483647.0 * run[0]))
		for row in range(-10, 11):
			for column in range(-10, 11):
				heights.append(ground.height(int(x) + column, int(z) + row))
		var digest = -0x340D631B7BDDDCDB
		for byte in heights.to_byte_array():
			digest = (digest ^ byte) * 0x100000001B3
		var found = "0x" + String.num_uint64(digest, 16).lpad(16, "0")
		check(found == pinned[index].strip_edges().replace("_", ""), [preset, index, found])
	ground.free()


func saved_worlds():
	for world in ["world", "stamped"]:
		var path = in_checkout("tests/released/saved/" + world)
		var ground = EvergroundTerrain.new()
		ground.recipe_file = path + ".toml"
		check(FileAccess.get_file_as_string(path + ".revision").contains(ground.revision()), world)
		ground.free()


func edits_and_origin():
	var ground = level_ground()
	var plain = ground.revision()
	ground.origin_x = 1e9
	check(ground.edit({kind = "crater", centre = [10, 5, 0], radius = 6, depth = 2}), "a crater")
	var deck = PackedVector3Array([Vector3(50, 8, -20), Vector3(50, 8, 20)])
	check(ground.edit({kind = "bridge", points = deck, width = 6}), "a bridge")
	check(
		ground.edit({kind = "place_prop", prop = "rock", centre = Vector2i(-9, 0), height = 2}),
		"rock"
	)
	check(ground.height(10, 0) == -2 and ground.heights([Vector2(10, 0)])[0] == -2, "its depth")
	check(ground.edits[0].contains("1000000010"), ground.edits)
	check(ground.normal(0, 99) == Vector3.UP and ground.surface(0, 99) == "grass", "level grass")
	check(is_nan(ground.water_level(0, 0)) and is_nan(ground.height(1e18, 0)), "NAN for none")

	var hit = ground.cast_ray(Vector3(50, 30, 0), Vector3(0, -2, 0), INF)
	check(hit.distance == 30 and hit.point == Vector3(50, 0, 0), hit)
	hit = ground.floor_below(Vector3(50, 30, 0))
	check(is_equal_approx(hit.point.y, 8) and hit.structure.begins_with("edit:"), hit)
	hit = ground.cast_ray_with_props(Vector3(-30, 0.3, 0), Vector3.RIGHT, 99)
	check(hit.prop == ground.props_in(Rect2(-20, -5, 20, 10))[0].id and hit.surface == "rock", hit)
	check(ground.closest_point(Vector3(0, 3, 50), 9).distance == 3, "the nearest ground")
	check(ground.cast_ray(Vector3(0, 1, 0), Vector3.UP, 99).is_empty(), "a miss")

	var scene = PackedScene.new()
	scene.pack(ground)
	ResourceSaver.save(scene, "res://saved.tscn")
	var saved = load("res://saved.tscn").instantiate()
	check(saved.revision() == ground.revision() and saved.height(10, 0) == -2, "edits are saved")
	saved.free()

	Engine.print_error_messages = false
	var before = ground.edits
	for bad in [{kind = "crater"}, {kind = "crater", centre = self}, {3: 4}, 7, "kind = "]:
		check(not ground.edit(bad) and ground.edits == before, bad)
	ground.edits = ["", "nonsense", before[0]]
	check(ground.height(10, 0) == -2 and ground.edits.size() == 3, "a bad line spoils no other")
	Engine.print_error_messages = true
	ground.edits = []
	check(ground.revision() == plain, "all is undone")
	ground.free()


func a_height_map():
	var header = "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n"
	FileAccess.open("res://map.asc", FileAccess.WRITE).store_string(header + "3 5\n3 5\n")
	var ground = EvergroundTerrain.new()
	ground.recipe_file = "res://map.asc"
	check(ground.height(5, -5) == 4 and is_nan(ground.height(11, -5)), "a height map")
	ground.free()


func level_ground():
	save_recipe("version = 3")
	var ground = EvergroundTerrain.new()
	ground.recipe_file = "res://recipe.toml"
	return ground


func save_recipe(text):
	FileAccess.open("res://recipe.toml", FileAccess.WRITE).store_string(text)


func reloading():
	var ground = level_ground()
	root.add_child(ground)
	ground.edit({kind = "raise", centre = Vector2.ZERO, radius = 5, height = 1})
	var lift = "edit = [{ kind = 'raise', centre = [0, 0], radius = 50, height = 7 }]"
	Engine.print_error_messages = false
	for text in ["version = 3\n" + lift, "version = 3\nbroken"]:
		save_recipe(text)
		await steps(60)
		check(ground.height(0, 0) == 8, "the last good recipe, with the scene's edit")
	Engine.print_error_messages = true
