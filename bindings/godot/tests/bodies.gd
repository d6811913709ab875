extends "checks.gd"
## Bodies stay on the ground with no set-up, through edits and a shift of origin.

var ground = EvergroundTerrain.new()
var focus = Node3D.new()


func run():
	print(ProjectSettings.get_setting("physics/3d/physics_engine"))
	ground.preset = "highlands"
	ground.floating_origin = true
	ground.focus = focus
	root.add_child(focus)
	root.add_child(ground)
	seed(1)
	var bodies = []
	for index in 200:
		var place = Vector2(randf_range(-1e4, 1e4), randf_range(-1e4, 1e4))
		# Every tenth falls fast enough to pass through a mesh.
		bodies.append(drop(index, place, 90.0 if index % 10 == 1 else 0.0))
	await steps(150)
	check_on_ground(bodies, "dropped")

	for index in bodies.size():
		var centre = Vector2(bodies[index].position.x, bodies[index].position.z)
		var change = {kind = "raise", height = 3} if index % 8 < 4 else {kind = "lower", depth = 3}
		ground.edit(change.merged({centre = centre, radius = 12}))
	await steps(150)
	check_on_ground(bodies, "edited")

	var shifts = []
	ground.origin_shifted.connect(shifts.append)
	var places = bodies.map(func(body): return body.position)
	focus.position = Vector3(5000, 0, -3000)
	await steps(3)
	check(shifts == [Vector3(5120, 0, -3072)] and ground.origin_x == 5120, shifts)
	for index in bodies.size():
		check(places[index].distance_to(bodies[index].position + shifts[0]) < 1, "none is flung")
	await steps(60)
	check_on_ground(bodies, "shifted")
	await solids_and_holes()
	await left_alone()
	await a_whole_scene_shifts()


func drop(index, place, speed):
	var body = CharacterBody3D.new() if index % 4 == 3 else RigidBody3D.new()
	var hull = CollisionShape3D.new()
	hull.shape = [BoxShape3D, SphereShape3D, CylinderShape3D, CapsuleShape3D][index % 4].new()
	body.add_child(hull)
	body.position = Vector3(place.x, ground.height(place.x, place.y) + 3, place.y)
	if body is RigidBody3D:
		body.linear_velocity = speed * Vector3.DOWN
		body.angular_damp = 5
	else:
		physics_frame.connect(func(): fall(body))
	root.add_child(body)
	return body


func fall(character):
	character.velocity.y -= 9.8 / 60
	character.move_and_slide()


## The middle of each shape is 0.5 to 1.2 m from what it rests on, which may be a boulder.
func check_on_ground(bodies, when):
	var resting = 0
	for body in bodies:
		var gap = ground.closest_point(body.position, 20).get("distance", INF)
		var is_above = body.position.y > ground.height(body.position.x, body.position.z)
		check(is_above and gap > 0.4 and gap < 5, [when, body, body.position, gap])
		resting += int(gap < 1.2)
	check(resting >= 190, [when, resting])


func solids_and_holes():
	var level = ground.height(0, 0)
	var pad = {kind = "flatten", centre = Vector2.ZERO, radius = 60, height = level}
	ground.edit(pad.merged({clear_props = true}))
	ground.edit({kind = "block", centre = Vector3(0, level, 0), size = Vector3(40, 3, 4)})
	ground.edit({kind = "place_prop", prop = "rock", centre = Vector2(0, 20), height = 2})
	ground.edit({kind = "place_prop", prop = "conifer", centre = Vector2(3, 20), height = 20})
	ground.edit({kind = "hole", centre = Vector2(0, -20), radius = 4})
	var on_block = drop(0, Vector2.ZERO, 0)
	var in_hole = drop(1, Vector2(0, -10), 0)
	in_hole.position.z = -20
	drop(0, Vector2(0, 26), 0)
	var fast = range(8).map(func(index): return drop(1, Vector2(30 + 3 * index, 0), 60 + 9 * index))
	await steps(120)
	check(fast.all(func(body): return body.position.y > level), "a hole elsewhere loses none")
	check(absf(on_block.position.y - level - 2) < 0.05, on_block.position.y - level)
	check(in_hole.position.y < level - 5, "it falls through a hole")

	var space = root.find_world_3d().direct_space_state
	for index in 40:
		var from = Vector3(randf_range(-1, 4), level + 25, randf_range(18, 22))
		var to = Vector3([0.0, 3.0][index % 2] + randf_range(-0.7, 0.7), level - 1, 20)
		var expected = ground.cast_ray_with_props(from, to - from, 99)
		var found = space.intersect_ray(PhysicsRayQueryParameters3D.create(from, to))
		var error = found.position.distance_to(expected.point)
		check(found.collider == ground and error < 0.05, [found, expected])


func left_alone():
	ground.edits = []
	var bodies = [0, 0, 3, 0, 0].map(func(index): return drop(index, Vector2(99, 99), 0))
	bodies[0].collision_mask = 2
	bodies[1].freeze = true
	bodies[2].get_child(0).disabled = true
	bodies[3].process_mode = Node.PROCESS_MODE_DISABLED
	for body in bodies:
		body.position.y -= 100
	await steps(5)
	var lifted = bodies.map(func(body): return body.position.y > ground.height(99, 99))
	check(lifted == [false, false, false, false, true], lifted)


func a_whole_scene_shifts():
	var scene = Node3D.new()
	var other = EvergroundTerrain.new()
	other.collision_layer = 2
	var platform = AnimatableBody3D.new()
	var pendulum = RigidBody3D.new()
	var pin = PinJoint3D.new()
	var camera = Camera3D.new()
	root.add_child(scene)
	scene.add_child(other)
	for node in [platform, pendulum, pin, camera]:
		node.position = Vector3(1000, 9000, 0)
		scene.add_child(node)
	pin.node_a = pendulum.get_path()
	focus.free()
	await steps(5)
	camera.position.x = 1030
	await steps(30)
	check(
		scene.position == Vector3.ZERO and other.origin_x == 1024, [scene.position, other.origin_x]
	)
	var place = PhysicsServer3D.body_get_state(
		platform.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM
	)
	for position in [platform.position, place.origin, pendulum.position]:
		check(position.distance_to(Vector3(-24, 9000, 0)) < 0.1, position)
