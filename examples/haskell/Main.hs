-- | Shortest paths across a grid of roads, by Dijkstra's algorithm over Data.Map and Data.Set.
-- The graph lives long and the queue is short-lived, so both generations have work.
--
-- > papirts-ghc -O2 Main.hs -o program
-- > ./program +RTS -sstderr -a1 -RTS
module Main (main) where

import Data.Bits (shiftR, xor)
import qualified Data.List as List
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map
import Data.Set (Set)
import qualified Data.Set as Set

type Town = (Int, Int)

-- | For each town, its neighbours and the length of the road to each.
type Roads = Map Town [(Town, Int)]

side :: Int
side = 200

-- | From 1 to 100, scattered, and the same in both directions.
roadLength :: Town -> Town -> Int
roadLength (a, b) (c, d) = 1 + scatter (scatter (a + c) + b + d) `mod` 100
  where
    scatter :: Int -> Int
    scatter n = let m = n * 6364136223846793005 + 1 in m `xor` (m `shiftR` 29)

roads :: Roads
roads = Map.fromList [((x, y), from (x, y)) | x <- [1 .. side], y <- [1 .. side]]
  where
    from :: Town -> [(Town, Int)]
    from town@(x, y) =
      [ (next, roadLength town next)
        | next@(a, b) <- [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)],
          min a b >= 1 && max a b <= side
      ]

distancesFrom :: Town -> Map Town Int
distancesFrom start = search (Set.singleton (0, start)) Map.empty
  where
    search :: Set (Int, Town) -> Map Town Int -> Map Town Int
    search queue settled = case Set.minView queue of
      Nothing -> settled
      Just ((distance, town), rest)
        | town `Map.member` settled -> search rest settled
        | otherwise ->
            let onward = [(distance + step, next) | (next, step) <- roads Map.! town]
             in search (List.foldl' (flip Set.insert) rest onward) (Map.insert town distance settled)

describe :: Town -> String
describe start = "From " ++ show start ++ " the farthest town is " ++ show town ++ ", at " ++ show distance
  where
    (distance, town) = maximum [(d, t) | (t, d) <- Map.toList (distancesFrom start)]

main :: IO ()
main = mapM_ (putStrLn . describe) [(1, 1), (side `div` 2, side `div` 2)]
