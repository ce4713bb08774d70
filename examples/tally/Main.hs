-- | Counts how often each of 1,000 values comes up among N pseudo-random numbers. It has a flaw, which
-- docs/worked-example.md finds.
module Main (main) where

import Data.Bits (shiftR)
import Data.List (foldl')
import qualified Data.Map as Map
import System.Environment (getArgs)

draws :: Int -> [Int]
draws count = take count [(seed `shiftR` 33) `mod` 1000 | seed <- iterate next 1]
  where
    next :: Int -> Int
    next seed = seed * 6364136223846793005 + 1442695040888963407

tally :: [Int] -> Map.Map Int Int
tally = foldl' (\counts value -> Map.insertWith (+) value 1 counts) Map.empty

main :: IO ()
main = do
  [count] <- map read <$> getArgs
  print (maximum (tally (draws count)))
