# Fetch a cube and place it on another table, with actions that can fail. The world is fetch.c.
world: plugin
leaves: [Localise, HeadUp, HeadDown, Tuck, MoveToPick, Pick, MoveToPlace, Place,
         IsLocalised, HasCube, IsCubePlaced]
attempts: 10
period_ms: 1000
time_limit: 200

weights: {success: 100, progress: 100, time: 0.05, nodes: 0.2}
population: 200
generations: 100
episodes: 20
