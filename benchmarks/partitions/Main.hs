-- | A mutable array of boxed values: the number of partitions of N. The array is old and what it
-- points to is young, so the collector has to scan it again and again.
module Main (main) where

import Control.Monad (forM_)
import Data.Array (Array, (!))
import Data.Array.ST (newArray, readArray, runSTArray, writeArray)
import System.Environment (getArgs)

partitions :: Int -> Array Int Integer
partitions limit = runSTArray $ do
  ways <- newArray (0, limit) 0
  writeArray ways 0 1
  forM_ [1 .. limit] $ \part ->
    forM_ [part .. limit] $ \total -> do
      more <- readArray ways (total - part)
      known <- readArray ways total
      writeArray ways total $! known + more
  pure ways

main :: IO ()
main = do
  [limit] <- map read <$> getArgs
  print (partitions limit ! limit)
