extends SceneTree
## A test is a script that extends this one, and has a function `run`.

var failures := 0


func _initialize():
	await process_frame
	await call("run")
	print("FAILED" if failures else "PASSED")
	quit(1 if failures else 0)


func check(holds, what):
	if not holds:
		failures += 1
		print("does not hold: ", what)


func steps(count):
	for _step in count:
		await physics_frame


## The path of one of the repository's files.
func in_checkout(path):
	return OS.get_environment("EVERGROUND_CHECKOUT").path_join(path)
