// What a training step needs besides matrix multiplies.

kernel void narrow(global const float* from, global __bf16* to) {
  to[get_global_id(0)] = (__bf16)from[get_global_id(0)];
}

/// The mean squared error of `frozen + adapted`, and its gradient. Each work-group adds up its own
/// part of the loss.
kernel void measure(global const float* frozen, global const float* adapted,
                    global const float* target, global __bf16* gradient, global float* parts) {
  const size_t i = get_global_id(0);
  const float error = frozen[i] + adapted[i] - target[i];
  gradient[i] = (__bf16)(2 * error / get_global_size(0));
  const float part = work_group_reduce_add(error * error / get_global_size(0));
  if (get_local_id(0) == 0)
    parts[get_group_id(0)] = part;
}

/// Adam. It updates weights in float, since bfloat16 would round small steps away. `settings` are
/// the learning rate, the two decay rates and epsilon, and `step` counts from 1.
kernel void optimize(global const float* gradient, global float2* moments, global float* weights,
                     global __bf16* rounded, float4 settings, int step) {
  const size_t i = get_global_id(0);
  const float2 decay = settings.yz;
  moments[i] = mix((float2)(gradient[i], gradient[i] * gradient[i]), moments[i], decay);
  const float2 unbiased = moments[i] / (1 - pown(decay, (int2)step));
  weights[i] -= settings.x * unbiased.x / (sqrt(unbiased.y) + settings.w);
  rounded[i] = (__bf16)weights[i];
}
