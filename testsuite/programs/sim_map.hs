-- Allocation-heavy work for the simulator: builds a map of pseudo-random keys, then searches it.
module Main (main) where

import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

keys :: Int -> [Int]
keys count = take count (iterate (\key -> (key * 1103515245 + 12345) `mod` 2147483648) 1)

main :: IO ()
main = do
  [count] <- map read <$> getArgs
  let table = foldl' (\done key -> Map.insertWith (+) (key `mod` count) key done) Map.empty (keys count)
  print (Map.size table, sum [Map.findWithDefault 0 key table | key <- [0, 3 .. count]])
