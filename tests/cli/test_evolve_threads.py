"""`tickwood evolve` gives one result for a seed, on any number of threads."""

from evolving import CAUTIOUS, ERRAND, FETCH, EvolveTest


class ThreadsTest(EvolveTest):
    def outcome(self, arguments, jobs, seed="7"):
        files = "-o", "out.xml", "--plot", "out.svg", "--overwrite"
        process = self.start("evolve", *arguments, *files, "--jobs", jobs, "--seed", seed)
        stdout, stderr = process.communicate()
        self.assertIn(process.returncode, (0, 1), stderr)
        return stdout, self.read(), self.read("out.svg")

    def test_every_kind_of_world(self):
        brief = {"population": 24, "generations": 6, "episodes": 5, "trials": 20}
        for arguments in (
            (self.example("fetch", **brief), *FETCH),
            (self.example("errand", **brief), *ERRAND, *CAUTIOUS),
            (self.example("kitchen", **brief),),
            (self.example("lab", population=4, generations=1, time_limit=3),),
        ):
            with self.subTest(arguments[0]):
                self.assertEqual(self.outcome(arguments, "1"), self.outcome(arguments, "3"))

    def test_another_seed_takes_another_course(self):
        arguments = self.example("fetch", population=24, generations=6, trials=20), *FETCH
        self.assertNotEqual(self.outcome(arguments, "2")[2], self.outcome(arguments, "2", "8")[2])
