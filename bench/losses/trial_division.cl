// Tests numbers for primes. Most lanes leave the loop at once, and wait for the one that doesn't.
//: range 100000
//: out int 100000
kernel void run(global int* isPrime) {
  uint n = get_global_id(0) + 2, divisor = 2;
  while (divisor * divisor <= n && n % divisor != 0)
    ++divisor;
  isPrime[get_global_id(0)] = divisor * divisor > n;
}
