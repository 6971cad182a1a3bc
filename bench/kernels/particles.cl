// Moves an array of structs, which bounce off a floor.
//: range 262144 group 256
//: out float 2097152
//: in float 2097152
//: value float 0.25
typedef struct {
  float x, y, z, vx, vy, vz, mass, age;
} Particle;

kernel void run(global Particle* out, global const Particle* in, float dt) {
  int i = get_global_id(0);
  Particle p = in[i];
  p.vz -= 8 * dt;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  if (p.z < 0) {
    p.z = -p.z;
    p.vz *= -0.5f;
  }
  p.age += dt / (1 + p.mass);
  out[i] = p;
}
