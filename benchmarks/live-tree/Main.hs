-- | A large live tree: inserts the numbers below N into a balanced map in a scattered order, and adds
-- them up again. Every major collection copies the whole tree.
module Main (main) where

import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

-- | A permutation of the numbers below the size, since the step is a larger prime.
scattered :: Int -> [Int]
scattered size = [n * 15485863 `mod` size | n <- [0 .. size - 1]]

main :: IO ()
main = do
  [size] <- map read <$> getArgs
  let tree = foldl' (\built key -> Map.insert key (2 * key) built) Map.empty (scattered size)
  print (Map.size tree, sum [tree Map.! key | key <- scattered size, even key])
