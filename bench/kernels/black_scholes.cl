// Option prices: float exp, log, sqrt and division.
//: range 1048576 group 128
//: out float 1048576
//: out float 1048576
//: in float 1048576
//: in float 1048576
//: in float 1048576
float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
               (0.31938153f +
                k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  return d > 0 ? 1 - tail : tail;
}

kernel void run(global float* calls, global float* puts, global const float* prices,
                global const float* strikes, global const float* times) {
  int i = get_global_id(0);
  float price = 5 + 25 * prices[i], strike = 1 + 99 * strikes[i], years = 0.25f + 10 * times[i];
  float spread = 0.3f * sqrt(years), discounted = strike * exp(-0.02f * years);
  float d1 = (log(price / strike) + 0.065f * years) / spread;
  float n1 = normal(d1), n2 = normal(d1 - spread);
  calls[i] = price * n1 - discounted * n2;
  puts[i] = discounted * (1 - n2) - price * (1 - n1);
}
