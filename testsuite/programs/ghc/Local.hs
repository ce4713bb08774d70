-- | Spends its time in a local function, for which GHC makes no symbol.
module Main (main) where

import System.Environment (getArgs)

{-# NOINLINE repeatedly #-}
repeatedly :: (Int -> Int) -> Int
repeatedly work = sum (map work [1 .. 20])

main :: IO ()
main = do
  start <- length <$> getArgs
  let churn :: Int -> Int -> Int
      churn 0 total = total
      churn steps total = churn (steps - 1) (total * 31 + start)
  print (repeatedly (churn 100000))
