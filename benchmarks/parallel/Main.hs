-- | Parallel work on two capabilities: the start below N of the longest Collatz sequence.
module Main (main) where

import Control.Concurrent (forkOn, newEmptyMVar, putMVar, takeMVar)
import Control.Monad (forM)
import System.Environment (getArgs)

collatz :: Integer -> [Integer]
collatz 1 = [1]
collatz n = n : collatz (if even n then n `div` 2 else 3 * n + 1)

main :: IO ()
main = do
  [limit] <- map read <$> getArgs
  results <- forM [0, 1] $ \worker -> do
    result <- newEmptyMVar
    let starts = [toInteger worker + 1, toInteger worker + 3 .. limit - 1]
    _ <- forkOn worker (putMVar result $! maximum [(length (collatz start), start) | start <- starts])
    pure result
  mapM takeMVar results >>= print . maximum
