-- | A mutable unboxed array: counts the primes up to N. It strides through memory and hardly allocates.
module Main (main) where

import Control.Monad (forM_, when)
import Data.Array.ST (newArray, readArray, runSTUArray, writeArray)
import Data.Array.Unboxed (UArray, elems)
import System.Environment (getArgs)

isPrime :: Int -> UArray Int Bool
isPrime limit = runSTUArray $ do
  marks <- newArray (2, limit) True
  forM_ (takeWhile (\n -> n * n <= limit) [2 ..]) $ \n -> do
    prime <- readArray marks n
    when prime $ forM_ [n * n, n * n + n .. limit] $ \multiple -> writeArray marks multiple False
  pure marks

main :: IO ()
main = do
  [limit] <- map read <$> getArgs
  print (length (filter id (elems (isPrime limit))))
