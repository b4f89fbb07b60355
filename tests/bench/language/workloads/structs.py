class Vec:
    __slots__ = ('x', 'y')
    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y
class Particle:
    __slots__ = ('at', 'speed')
    def __init__(self, at: Vec, speed: Vec) -> None:
        self.at, self.speed = at, speed
def add(a: Vec, b: Vec) -> Vec:
    return Vec(a.x + b.x, a.y + b.y)
def run(n: int, steps: int) -> float:
    particles = [Particle(Vec(0.0, 0.0), Vec(i * 0.5, 1.0)) for i in range(n)]
    for _ in range(steps):
        for p in particles:
            p.at = add(p.at, p.speed)
    return sum(p.at.x + p.at.y for p in particles)
print(int(run(1000, 1500)))
