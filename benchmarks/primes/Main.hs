-- | Lazy streams: the Nth prime, from the numbers less the merged streams of each prime's multiples.
module Main (main) where

import System.Environment (getArgs)

primes :: [Int]
primes = 2 : without [3 ..] (foldr addMultiples [] primes)
  where
    addMultiples :: Int -> [Int] -> [Int]
    addMultiples prime later = prime * prime : merge [prime * prime + prime, prime * prime + 2 * prime ..] later

merge :: [Int] -> [Int] -> [Int]
merge (a : as) (b : bs)
  | a < b = a : merge as (b : bs)
  | a > b = b : merge (a : as) bs
  | otherwise = a : merge as bs
merge as bs = as ++ bs

without :: [Int] -> [Int] -> [Int]
without (a : as) (b : bs)
  | a < b = a : without as (b : bs)
  | otherwise = without as bs
without as _ = as

main :: IO ()
main = do
  [index] <- map read <$> getArgs
  print (primes !! (index - 1))
