// Tests numbers for primes. Most work-items leave the loop at once, and a few stay long.
//: range 100000
//: out int 100000
kernel void run(global int* isPrime) {
  uint n = get_global_id(0) + 2, divisor = 2;
  while (divisor * divisor <= n && n % divisor != 0)
    ++divisor;
  isPrime[get_global_id(0)] = divisor * divisor > n;
}
