-- | Short-lived allocation: counts the ways to place N queens, with lists that die at once.
module Main (main) where

import System.Environment (getArgs)

placements :: Int -> Int -> [[Int]]
placements _ 0 = [[]]
placements size rows = [column : rest | rest <- placements size (rows - 1), column <- [1 .. size], safe column rest]

safe :: Int -> [Int] -> Bool
safe column others = and [other /= column && abs (other - column) /= distance | (distance, other) <- zip [1 ..] others]

main :: IO ()
main = do
  [size] <- map read <$> getArgs
  print (length (placements size size))
