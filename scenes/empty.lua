-- Nothing but daylight.
return scene{ camera = { eye = {24, 16, 32}, target = {0, 0, 0} } }
